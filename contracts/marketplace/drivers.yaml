version: 1.0.0
info:
  title: Drivers' profiles
  table_name: drivers
  target_layer: bronze
model:
  fields:
    - {name: driver_id, type: string, required: true}
    - {name: full_name, type: string, pii: true, masking: redact}
    - {name: licence_number, type: string, pii: true, masking: encrypt}
    - {name: phone, type: string, pii: true, masking: partial}
    - {name: city, type: string}
primary_key: [driver_id]
materialization:
  strategy: merge
