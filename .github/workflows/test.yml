name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # The tests use Debian 12's tools. They mount and make mount namespaces, which needs privileges.
    container:
      image: debian:12
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
      - run: ./run test
