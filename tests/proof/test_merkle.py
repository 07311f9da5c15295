from base64 import b64decode
from itertools import combinations

import pytest

from reddog_ledger.proof import merkle
from tests.proof import naive
from tests.proof.vectors import vectors

LEAVES = tuple(merkle.leaf_hash(bytes([number])) for number in range(35))


def raw(hashes):
    return [b64decode(each) for each in hashes or ()]


def test_any_run_of_leaves_is_proved_whole_and_in_its_place():
    for size in range(1, 14):
        tree = tuple(merkle.leaf_hash(bytes([n])) for n in range(size))
        for start, end in combinations(range(size + 1), 2):
            proof = [naive.root(tree[a:b]) for a, b in merkle.run_spans(start, end, size)]
            run, root = tree[start:end], naive.root(tree)
            assert merkle.is_run_included(run, start, size, root, proof)
            assert not merkle.is_run_included(run[1:], start + 1, size, root, proof)
            assert not merkle.is_run_included(run, start + 1, size, root, proof)
            assert not merkle.is_run_included(run, start, size, root, [*proof, root])


def test_the_public_tree_has_its_published_roots():
    tree = vectors("rfc6962_tree")
    leaves = [merkle.leaf_hash(bytes.fromhex(leaf)) for leaf in tree["leaves"]]
    assert [leaf.hex() for leaf in leaves] == tree["node_hashes_by_level"][0]
    assert [merkle.root_of(leaves[:size]).hex() for size in range(9)] == tree["roots_by_size"]


def test_the_public_inclusion_proofs_are_judged_as_published():
    cases = vectors("rfc6962_inclusion")["cases"]
    assert cases
    for case in cases:
        leaf, root = raw([case["leafHash"], case["root"]])
        holds = merkle.is_included(
            leaf, case["leafIdx"], case["treeSize"], root, raw(case["proof"])
        )
        assert holds != case["wantErr"], case["file"]


def test_the_public_consistency_proofs_are_judged_as_published():
    cases = vectors("rfc6962_consistency")["cases"]
    assert cases
    for case in cases:
        old, new = raw([case["root1"], case["root2"]])
        holds = merkle.is_consistent(case["size1"], old, case["size2"], new, raw(case["proof"]))
        # One case passes with roots that are no hashes at all, and here those never do.
        assert holds == (not case["wantErr"] and len(old) == 32), case["file"]


@pytest.mark.parametrize("size", range(1, len(LEAVES) + 1, 2))
def test_a_leaf_is_proved_at_its_own_place_and_no_other(size):
    leaves, root = LEAVES[:size], naive.root(LEAVES[:size])
    assert merkle.root_of(leaves) == root
    for index, leaf in enumerate(leaves):
        proof = [merkle.root_of(leaves[a:b]) for a, b in merkle.inclusion_spans(index, size)]
        assert proof == naive.path(index, leaves)
        places = [i for i in range(-1, size + 1) if merkle.is_included(leaf, i, size, root, proof)]
        assert places == [index]


@pytest.mark.parametrize("size", [1, 2, 7, 8, 9, 32, 35])
def test_a_tree_extends_its_own_beginning_and_no_other(size):
    leaves, root = LEAVES[:size], naive.root(LEAVES[:size])
    for old in range(1, size + 1):
        proof = [merkle.root_of(leaves[a:b]) for a, b in merkle.consistency_spans(old, size)]
        assert proof == naive.consistency(old, leaves)
        assert merkle.is_consistent(old, naive.root(leaves[:old]), size, root, proof)
        other = naive.root((bytes(32), *leaves[1:old]))
        assert not merkle.is_consistent(old, other, size, root, proof)
