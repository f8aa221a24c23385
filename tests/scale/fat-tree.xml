<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <!-- 32 leaf switches of 32 hosts, each joined to 32 spines: full bisection. -->
  <cluster id="tree" prefix="host" suffix="" radical="0-1023" speed="1Gf" bw="100Gbps" lat="1us"
           sharing_policy="SPLITDUPLEX" topology="FAT_TREE" topo_parameters="2;32,32;1,32;1,1"
           loopback_bw="100Gbps" loopback_lat="0"/>
</platform>
