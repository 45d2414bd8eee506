#!/bin/sh
# Fuzzes one target with libFuzzer, on stable Rust: fuzz/run.sh decoders|query|prefilter|masking [SECONDS]
set -eu
cd "$(dirname "$0")"
target=${1:?name a target: decoders, query, prefilter or masking}

RUSTC_WRAPPER=$PWD/instrument.sh cargo build
mkdir -p "corpus/$target"
case $target in
    decoders) find ../testdata/home -name '*.json*' -exec cp {} "corpus/$target/" \; ;;
    masking) cp ../tests/binary/secrets.rs "corpus/$target/" ;;
    *) printf 'retries "a b" café\nRetry a\tb \033[1mcafé 会议' >"corpus/$target/start" ;;
esac
TARGET=$target RAYON_NUM_THREADS=1 "${CARGO_TARGET_DIR:-target}/debug/aisessions-fuzz" "corpus/$target" \
    -max_total_time="${2:-180}" -max_len=8192 -timeout=10
