site_name: gwob_jax
site_dir: build/manual
strict: true
theme: readthedocs
hooks: [docs/tools/site.py]
exclude_docs: tools/
markdown_extensions: [tables, pymdownx.highlight, pymdownx.superfences]
validation: {omitted_files: warn, unrecognized_links: warn, anchors: warn}
nav:
  - index.md
  - tutorial.md
  - glossary.md
  - Envs: [environments.md, forms.md, shops.md, sites.md, miniwob.md]
  - How to: [own-site.md, own-catalogue.md, own-network.md, own-env.md, own-curriculum.md, language-models.md, cluster.md]
  - Measured: [results.md, performance.md]
  - Reference: [training.md, verifier.md, files.md, migration.md, api.md, architecture.md, contributing.md, changelog.md]
