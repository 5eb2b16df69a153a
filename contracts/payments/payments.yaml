version: 1.0.0
info:
  title: Card payments
  table_name: payments
  target_layer: bronze
model:
  fields:
    - {name: payment_id, type: string, required: true}
    - {name: rider_id, type: string, masking: hash}
    - {name: card_number, type: string, pii: true, masking: partial, masking_format: credit_card}
    - {name: billing_name, type: string, pii: true, masking: partial}
    - {name: amount, type: "decimal(8,2)"}
