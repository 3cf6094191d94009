import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { scratchFolder } from './program.mjs';

/** The files of a certificate for 127.0.0.1 that signs itself. */
export function makeCertificate() {
  const [cert, key] = ['cert', 'key'].map((name) => join(scratchFolder(), `${name}.pem`));
  const kind = ['req', '-x509', '-nodes', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256'];
  const names = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync('openssl', [...kind, ...names, '-out', cert, '-keyout', key], { stdio: 'ignore' });
  return { cert, key };
}
