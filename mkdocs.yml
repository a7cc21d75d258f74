site_name: gistnlp
site_dir: build/docs
use_directory_urls: false  # So that the pages open from disk, without a server.
strict: true
validation:
  anchors: warn
  absolute_links: warn
  unrecognized_links: warn
exclude_docs: "*.py*"
hooks: [docs/generated_pages.py]
theme:
  name: readthedocs
  prev_next_buttons_location: none
  highlightjs: false  # It would be loaded from the internet.
plugins:
  - mkdocstrings:
      handlers:
        python:
          options:
            allow_inspection: false  # Read the source, and import nothing.
            docstring_options: {warnings: false}  # A base class may document the arguments of its subclasses.
            filters: ["!^_", "^_read$", "^__call__$"]
            merge_init_into_class: true
            show_if_no_docstring: true
            show_signature_annotations: true
            show_source: false
