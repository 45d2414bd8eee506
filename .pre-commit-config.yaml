repos:
  - repo: local
    hooks:
      - id: quick
        name: formatting and lints
        entry: .ci/run quick
        language: system
        pass_filenames: false
        files: '(\.rs|\.sh|\.py|Cargo\.(toml|lock)|^\.ci/run)$'
