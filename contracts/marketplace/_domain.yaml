domain: marketplace
compliance:
  erasure:
    strategy: nullify
retention:
  bronze: P2Y
