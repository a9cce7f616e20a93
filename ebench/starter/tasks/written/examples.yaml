# A request, and calls that carry it out. `ebench tasks build` runs them to find the expected change.
- id: file-urgent-issue
  user: 1
  request: File an urgent issue titled "Renew the certificate", due on 30 June 2026.
  reference:
    - name: create_issue
      arguments: {title: Renew the certificate, due_on: 2026-06-30}
    - name: set_priority
      arguments: {issue_id: $1.issue_id, priority: urgent}  # from the result of call 1
