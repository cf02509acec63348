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
            heading_level: 3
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
  - Train a policy:
      - Environments: environments.md
      - Training: training.md
  - Test a model:
      - Scenarios: scenarios.md
      - Models as players: llm.md
  - Study a market:
      - Coffee: coffee.md
      - Vending: vending.md
      - Bazaar: bazaar.md
      - Swap: swap.md
      - Runs, reports and records: runs.md
      - Comparing players: compare.md
      - Results: results.md
      - Benchmarks: benchmarks.md
  - Bring data:
      - Your own data: data.md
  - Write a market:
      - Your own market: own-market.md
      - Architecture and contributing: architecture.md
      - API reference: api.md
