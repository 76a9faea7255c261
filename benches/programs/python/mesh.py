"""Vertex normals, unique edges and boundary edges of a mesh of 250,000 vertices and 498,002 triangles."""

from typing import Any

from common import main, np, rng


def normals(vertices: np.ndarray, faces: np.ndarray) -> Any:
    corners = vertices[faces]
    face_normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    sums = np.zeros_like(vertices)
    np.add.at(sums, faces, face_normals[:, None])
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def mesh(vertices: np.ndarray, faces: np.ndarray) -> dict[str, Any]:
    pairs = np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    edges, counts = np.unique(pairs, axis=0, return_counts=True)
    return dict(normals=normals(vertices, faces), edges=edges, boundary=edges[counts == 1])


def packed(vertices: np.ndarray, faces: np.ndarray) -> Any:
    """What one writes on finding that `unique(axis=0)` is slow."""
    a, b = faces.ravel().astype(np.int64), np.roll(faces, -1, 1).ravel()
    keys, counts = np.unique(np.minimum(a, b) << 32 | np.maximum(a, b), return_counts=True)
    edges = np.stack([keys >> 32, keys & 0xFFFFFFFF], 1)
    return normals(vertices, faces), edges, edges[counts == 1]


u, v = np.mgrid[:500, :500]
vertices = np.stack([u, v, 20 * np.sin(u / 30) * np.cos(v / 20) + rng.random(u.shape)], -1).reshape(-1, 3)
a = (u * 500 + v)[:-1, :-1].ravel()
faces = np.stack([a, a + 500, a + 1, a + 1, a + 500, a + 501], 1).reshape(-1, 3)
main("mesh", dict(vertices=vertices.astype(np.float32), faces=faces.astype(np.int32)), mesh, python_packed=packed)
