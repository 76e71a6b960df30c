// node relay.mjs PORT: the process of a stdio server, whose messages are handled by the test that listens on PORT.
import { connect } from 'node:net';

const socket = connect({ port: Number(process.argv[2]), host: '127.0.0.1', noDelay: true });
process.stdin.on('end', () => process.exit(0)).pipe(socket);
socket.pipe(process.stdout);
socket.on('error', () => undefined);
socket.on('close', () => {
  console.error('The relay lost its test.');
  process.stdout.write('', () => process.exit(3));
});
