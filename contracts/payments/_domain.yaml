domain: payments
compliance:
  erasure:
    strategy: redact
retention:
  bronze: P7Y
