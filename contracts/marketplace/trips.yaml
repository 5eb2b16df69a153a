version: 1.0.0
info:
  title: Trips, each shared by a rider and a driver
  table_name: trips
  target_layer: bronze
model:
  fields:
    - {name: trip_id, type: string, required: true}
    - {name: rider_id, type: string}
    - {name: driver_id, type: string}
    - {name: pickup_address, type: string, pii: true, masking: encrypt}
    - {name: driver_note, type: string, pii: true, masking: encrypt}
    - {name: fare, type: "decimal(8,2)"}
    - {name: started_at, type: timestamp}
