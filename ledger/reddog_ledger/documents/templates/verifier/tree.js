// The Merkle tree of RFC 6962. Each proof is a list of base64 hashes, and must be used up exactly.

const leafHash = (line) => sha256([0], line);
const nodeHash = (left, right) => sha256([1], left, right);

/** The largest power of two below `size`. */
function split(size) {
  let left = 1;
  while (left * 2 < size) left *= 2;
  return left;
}

/** Give `holds` a function that takes the last hash of the proof. */
async function proves(proof, holds) {
  const hashes = proof.map(fromBase64);
  let taken = 0;
  const take = () => hashes[hashes.length - ++taken] ?? [];
  return (
    hashes.every((hash) => hash.length === 32) && (await holds(take)) && taken === hashes.length
  );
}

function isIncluded(leaf, index, { size, root }, proof) {
  return proves(proof, async (take) => {
    async function rootFrom(index, size) {
      if (size === 1) return leaf;
      const [sibling, k] = [take(), split(size)];
      if (index < k) return nodeHash(await rootFrom(index, k), sibling);
      return nodeHash(sibling, await rootFrom(index - k, size - k));
    }
    return index < size && sameBytes(await rootFrom(index, size), root);
  });
}

function isConsistent(earlier, later, proof) {
  return proves(proof, async (take) => {
    async function rootsFrom(old, size, leftmost) {
      if (old === size) return Array(2).fill(leftmost ? earlier.root : take());
      const [sibling, k] = [take(), split(size)];
      if (old <= k) {
        const [a, b] = await rootsFrom(old, k, leftmost);
        return [a, await nodeHash(b, sibling)];
      }
      const [a, b] = await rootsFrom(old - k, size - k, false);
      return [await nodeHash(sibling, a), await nodeHash(sibling, b)];
    }
    const [a, b] = await rootsFrom(earlier.size, later.size, true);
    return sameBytes(a, earlier.root) && sameBytes(b, later.root);
  });
}

/** Whether these leaves, from the index `start`, are in the tree. This proof runs left to right. */
function isRunIncluded(leaves, start, { size, root }, proof) {
  const end = start + leaves.length;
  return proves(proof.toReversed(), async (take) => {
    async function hashOf(left, right) {
      if (right <= start || end <= left) return take();
      if (right - left === 1) return leaves[left - start];
      const middle = left + split(right - left);
      return nodeHash(await hashOf(left, middle), await hashOf(middle, right));
    }
    return start < end && end <= size && sameBytes(await hashOf(0, size), root);
  });
}
