import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { scratchFolder } from './program.mjs';

/** The files of a certificate for 127.0.0.1, or for another `name`, that signs itself. */
export function makeCertificate(name = 'IP:127.0.0.1') {
  const [cert, key] = ['cert', 'key'].map((part) => join(scratchFolder(), `${part}.pem`));
  const kind = ['req', '-x509', '-nodes', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256'];
  const names = ['-subj', '/CN=test', '-addext', `subjectAltName=${name}`];
  execFileSync('openssl', [...kind, ...names, '-out', cert, '-keyout', key], { stdio: 'ignore' });
  return { cert, key };
}
