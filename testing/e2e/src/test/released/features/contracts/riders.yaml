version: 1.0.0
info: {title: Riders, table_name: riders}
model:
  fields:
    - {name: rider_id, type: string, required: true}
    - {name: name, type: string, pii: true, masking: encrypt}
