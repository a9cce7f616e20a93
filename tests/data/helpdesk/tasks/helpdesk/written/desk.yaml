- id: solve-refunded
  user: AG-7
  request: Solve each of my open tickets that has had a refund.
  reference:
    - name: list_tickets
    - name: solve_ticket
      arguments: {ticket_id: 1041}
    - name: solve_ticket
      arguments: {ticket_id: 1077}
- id: two-tickets
  user: AG-12
  request: Open tickets "Wi-Fi" and "Café door", and add the note "NO" to the second.
  reference:
    - name: open_ticket
      arguments: {subject: Wi-Fi}
    - name: open_ticket
      arguments: {subject: Café door}
    - name: add_note
      arguments: {ticket_id: $2.ticket_id, text: NO}
