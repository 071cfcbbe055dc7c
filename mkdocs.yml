site_name: gwob_jax
site_dir: build/manual
strict: true
theme: readthedocs
hooks: [docs/tools/site.py]
exclude_docs: tools/
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: null
            extensions: [docs/tools/docstrings.py]
            heading_level: 3
            members: false
            merge_init_into_class: true
            show_root_heading: true
            show_root_full_path: false
            show_source: false
markdown_extensions: [tables, pymdownx.highlight, pymdownx.superfences]
validation: {omitted_files: warn, unrecognized_links: warn, anchors: warn}
nav:
  - index.md
  - tutorial.md
  - glossary.md
  - Envs: [environments.md, forms.md, shops.md, sites.md, miniwob.md, apps.md]
  - How to: [browse.md, own-site.md, own-catalogue.md, own-network.md, own-task.md, own-env.md, own-curriculum.md, language-models.md, webshop-text.md, cluster.md]
  - Measured: [results.md, performance.md]
  - Reference: [training.md, verifier.md, files.md, migration.md, api.md, architecture.md, contributing.md, changelog.md]
