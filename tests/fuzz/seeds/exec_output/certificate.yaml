apiVersion: client.authentication.k8s.io/v1
kind: ExecCredential
status:
  expirationTimestamp: 2030-01-02T03:04:05Z
  clientCertificateData: |
    -----BEGIN CERTIFICATE-----
    AAAA
    -----END CERTIFICATE-----
  clientKeyData: SECRET
