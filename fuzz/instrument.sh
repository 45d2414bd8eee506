#!/bin/sh
# A rustc wrapper that adds coverage counters to this project's crates only, so the search is not spent on libraries.
case ${CARGO_PKG_NAME:-} in
    aisessions*)
        exec "$@" -Copt-level=1 -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
            -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
            -Cllvm-args=-sanitizer-coverage-trace-compares
        ;;
    *) exec "$@" ;;
esac
