# For the pre-commit framework: add this to .pre-commit-config.yaml.
repos:
  - repo: local
    hooks:
      - id: crossexam
        name: crossexam
        language: golang
        additional_dependencies: [github.com/crossexam/crossexam/examples/crossexam@latest] # pin a version
        entry: crossexam review --staged --allow-empty --no-save
        pass_filenames: false
        always_run: true
