version: 1.0.0
info: {title: Accounts, table_name: accounts}
model:
  fields:
    - {name: account, type: long}
    - {name: rider_id, type: string}
    - {name: holder, type: string, pii: true, masking: encrypt}
    - {name: tariff, type: string}
primary_key: [account]
materialization: {strategy: merge}
