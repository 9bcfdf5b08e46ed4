repos:
  - repo: local
    hooks:
      - {id: ruff, name: ruff, language: system, types: [python], entry: ./run ruff check --fix}
      - {id: format, name: ruff format, language: system, types: [python], entry: ./run ruff format}
      - id: clang-format
        name: clang-format
        language: system
        files: '\.(cc|hh)$'
        entry: ./run clang-format -i
