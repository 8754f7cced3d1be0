# Publishes the manual to GitHub Pages, with the page under page/.
# In the repository's settings, set the source of Pages to GitHub Actions.
name: Publish

on:
  push:
    branches: [main]
  workflow_dispatch:

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/configure-pages@v5
        id: pages
      - run: scripts/test # It builds the manual into site/.
        env:
          PAGE_URL: ${{ steps.pages.outputs.base_url }}/page/
      - run: scripts/recursa serve --export site/page
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.deployed.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v4
        id: deployed
