version: 1.0.0
info:
  title: Riders' profiles
  table_name: riders
  target_layer: bronze
model:
  fields:
    - {name: rider_id, type: string, required: true}
    - {name: full_name, type: string, pii: true, masking: redact}
    # Encrypted, so that an erasure can learn the address and follow it into email_events.
    - {name: email, type: string, pii: true, masking: encrypt}
    - {name: phone, type: string, pii: true, masking: partial}
    - {name: date_of_birth, type: date, pii: true, masking: nullify}
    # Left unmasked on purpose: 'lethe check' warns of it, and an erasure still clears it.
    - {name: home_address, type: string, pii: true}
    - {name: city, type: string}
