repos:
  - repo: local
    hooks:
      - id: quick
        name: rustfmt, shellcheck and clippy
        entry: .ci/run quick
        language: system
        pass_filenames: false
        files: '(\.rs|\.sh|Cargo\.(toml|lock)|^\.ci/run)$'
