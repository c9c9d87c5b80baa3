base: &base {text: "a\tb", number: 0x1f, truth: yes, nothing: ~}
merged:
  <<: [*base, {more: !!str 1.30}]
  block: |
    one
    two
---
- [a, 'b']
- ? key
  : *base
