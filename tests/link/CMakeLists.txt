# A user's project. LANGUAGES is C or CXX, and WANTED holds further arguments of find_package().
cmake_minimum_required(VERSION 3.13)
project(User LANGUAGES ${LANGUAGES})

find_package(Ramify ${WANTED} REQUIRED)
find_package(Ramify REQUIRED) # as a dependency may

if(LANGUAGES STREQUAL "C")
    add_executable(multicast multicast.c)
    target_link_libraries(multicast PRIVATE Ramify::ramify)
    add_executable(task_graph task_graph.c)
    target_link_libraries(task_graph PRIVATE Ramify::starpu)
    install(TARGETS task_graph DESTINATION bin)
else()
    add_executable(graph graph.cpp)
    target_link_libraries(graph PRIVATE Ramify::ramify Ramify::starpu)
endif()
