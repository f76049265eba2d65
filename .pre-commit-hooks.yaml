- id: derive-check
  name: derive check
  description: Check the steps of mathematical notes.
  entry: derive check --force-exclude
  language: python
  files: (?i)\.(md|markdown|mdown|mkd|mdx|qmd|rmd|tex|ltx|latex|rnw|ipynb|dokuwiki|doku|wiki|mediawiki|mw|rst|rest|txt|text|html|htm|typ|docx|sty|cls)$
  # derive runs on all cores itself, and a chapter must be seen with the file that includes it.
  require_serial: true
