site_name: casmi-spec
site_description: Score, audit and fuse ranked structure guesses for MS/MS spectra
use_directory_urls: false
strict: true

# There is no `nav`: the hook lists every page, under the headings that docs/index.md gives it.
hooks: [scripts/manual.py]

theme:
  name: readthedocs
  # It would be fetched from the web.
  highlightjs: false
  navigation_depth: 3
extra_css: [manual.css]

validation:
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - tables
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: google
            docstring_section_style: list
            docstring_options: {warn_missing_types: false}
            heading_level: 3
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false
