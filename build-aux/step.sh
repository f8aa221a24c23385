# shellcheck shell=bash

# step COMMAND...: show its output only if it fails, and then exit.
step() {
	if ! "$@" >step.log 2>&1; then
		tail -n 40 step.log >&2
		exit 1
	fi
}
