domain: marketing
compliance:
  erasure:
    strategy: delete
retention:
  bronze: P90D
