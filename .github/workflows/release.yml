# Builds the packages of a tag, and attaches them to a draft of its release.
name: release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag names the version
        run: |
          if [ "$GITHUB_REF_NAME" != "v$(scripts/version)" ]; then
            echo "::error::the tag is $GITHUB_REF_NAME, but CMakeLists.txt has $(scripts/version)"
            exit 1
          fi
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/release
      - name: Let the trial use namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: test/release/try-packages
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
