site_name: marketzoo
use_directory_urls: false

theme:
  name: material
  font: false
  palette: { primary: brown }
  features: [navigation.sections, search.highlight, content.code.copy]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents, wrappers]
          options:
            show_root_heading: true
            show_if_no_docstring: true
            show_source: false
            show_signature_annotations: true
            members_order: source
            filters: public
            preload_modules: [market_agents]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

validation:
  omitted_files: warn
  anchors: warn

nav:
  - Start: index.md
  - Markets:
      - Coffee: coffee.md
      - Coffee, version 2: coffee2.md
      - Vending: vending.md
      - Rival vending operators: vending-rivals.md
      - Bazaar: bazaar.md
      - Swap: swap.md
      - Results: results.md
  - Reinforcement learning:
      - Environments: environments.md
      - Training: training.md
  - LLM agents:
      - Models: llm.md
      - MCP and people: mcp.md
      - A seat in a shell: seat.md
  - Evaluation:
      - Suites and the expert: suites.md
      - The quick suite, Inspect, OpenEnv and TRL: scenarios.md
      - Runs: runs.md
      - Experiments: experiments.md
      - The arena: arena.md
      - Report: report.md
      - Records: records.md
      - The bazaar's audit: bazaar-audit.md
      - Fitting a vending world: fit.md
      - Vending guardrails: guardrails.md
  - Development:
      - Your own market: own-market.md
      - API reference: api.md
      - Architecture: architecture.md
      - Contributing: contributing.md
      - Benchmarks: benchmarks.md
