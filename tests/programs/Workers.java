// SPDX-License-Identifier: MIT
// Threads fill and compress direct buffers, which the JVM takes from malloc
// and its cleaner thread frees. Compiling this file keeps the JIT busy too.
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.zip.CRC32;
import java.util.zip.Deflater;

public class Workers {
	static long work(int seed) {
		var random = new Random(seed);
		var checksum = new CRC32();

		for (int i = 0; i < 200; i++) {
			var plain = ByteBuffer.allocateDirect(8 << random.nextInt(14));
			var packed = ByteBuffer.allocateDirect(plain.capacity() + 1024);
			var deflater = new Deflater(1);

			while (plain.hasRemaining())
				plain.putLong(random.nextInt(100));
			deflater.setInput(plain.flip());
			deflater.finish();
			deflater.deflate(packed);
			deflater.end();
			checksum.update(packed.flip());
		}
		return checksum.getValue();
	}

	public static void main(String[] arguments) throws Exception {
		for (int round = 0; round < 4; round++) {
			var pool = Executors.newFixedThreadPool(8);
			var results = new ArrayList<Future<Long>>();

			for (int i = 0; i < 16; i++) {
				int seed = 16 * round + i;

				results.add(pool.submit(() -> work(seed)));
			}
			for (var result : results)
				System.out.println(result.get());
			pool.shutdown();
			System.gc();
		}
	}
}
