version: 1.0.0
info: {title: Mail, table_name: mail}
model:
  fields:
    - {name: recipient, type: string, pii: true, masking: hash}
    - {name: greeting, type: string, pii: true}
