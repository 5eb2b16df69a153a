version: 1.0.0
info:
  title: What the mailer reports, which knows no rider id
  table_name: email_events
  target_layer: bronze
model:
  fields:
    - {name: event_id, type: string, required: true}
    - {name: recipient_email, type: string, pii: true, masking: hash}
    - {name: ip_address, type: string, pii: true, masking: nullify}
    - {name: campaign, type: string}
    - {name: action, type: string}
    - {name: sent_at, type: timestamp}
extensions:
  dev.lethe:
    age_column: sent_at
