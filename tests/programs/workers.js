// SPDX-License-Identifier: MIT
// Workers allocate buffers, which the main thread receives, packs and frees.
const { execFileSync } = require('child_process');
const { createHash } = require('crypto');
const { once } = require('events');
const { promisify } = require('util');
const { Worker, isMainThread, parentPort, workerData } = require('worker_threads');
const zlib = require('zlib');

function produce(seed) {
	const buffers = Array.from({ length: 300 }, (_, i) =>
		new Uint8Array(1 + (i * i * 7 + seed) % 200000).fill(i + seed).buffer);

	parentPort.postMessage(buffers, buffers);
}

async function consume(seed) {
	const [buffers] = await once(new Worker(__filename, { workerData: seed }), 'message');
	const hash = createHash('sha256');

	for (const buffer of buffers)
		hash.update(await promisify(zlib.gunzip)(await promisify(zlib.gzip)(buffer)));
	return execFileSync('tr', ['a-f', 'A-F'], { input: hash.digest('hex') }).toString();
}

async function main() {
	for (let round = 0; round < 3; round++)
		console.log(await Promise.all([0, 1, 2, 3].map(i => consume(4 * round + i))));
}

if (isMainThread)
	main();
else
	produce(workerData);
