"""Holds Froxel's path tracer against Mitsuba 3 on matte rooms. scripts/check-path-tracer runs it.

Each room is described once, and written out for both renderers. Its walls are Lambertian in both: for Froxel, a glTF
material whose `specularFactor` is 0.
"""

import base64
import json
import math
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import mitsuba as mi
import numpy as np

mi.set_variant("scalar_rgb")
Transform = mi.ScalarTransform4f

SIDE = 64
BLOCK_SIDE = 8
SAMPLES = 1024
BOUNCES = 12
MAX_ERROR = 0.03
EYE, TARGET, FOV_DEGREES = [1.6, 1.5, 2.7], [-0.5, 1.0, -1.0], 65
# So far that no light's window dims it.
RANGE = 1e4


def quad(center, u, v, color):
    """A parallelogram, from its centre and half of each of two sides."""
    return {"center": center, "u": u, "v": v, "color": color}


def block(center, half, turn_degrees, color):
    sin, cos = math.sin(math.radians(turn_degrees)), math.cos(math.radians(turn_degrees))
    axes = np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]) * np.array(half)[:, None]
    return [quad(center + side * axes[i], axes[i - 1], axes[i - 2], color) for i in range(3) for side in (-1, 1)]


def room(rng, has_window):
    """4 m wide, 3 m high and 6 m long, with two blocks in it. The window is in the wall at x = -2."""
    color = lambda: [rng.uniform(0.25, 0.8) for _ in range(3)]
    quads = [quad([0, y, 0], [2, 0, 0], [0, 0, 3], color()) for y in (0, 3)]
    quads += [quad([0, 1.5, z], [2, 0, 0], [0, 1.5, 0], color()) for z in (-3, 3)]
    quads.append(quad([2, 1.5, 0], [0, 1.5, 0], [0, 0, 3], color()))
    if has_window:
        wall = color()
        quads += [quad([-2, y, 0], [0, 0.4, 0], [0, 0, 1.3], wall) for y in (0.4, 2.6)]
        quads += [quad([-2, 1.5, z], [0, 1.5, 0], [0, 0, 0.85], wall) for z in (-2.15, 2.15)]
    else:
        quads.append(quad([-2, 1.5, 0], [0, 1.5, 0], [0, 0, 3], color()))
    quads += block(np.array([-0.7, 0.8, -1.6]), [0.45, 0.79, 0.45], rng.uniform(0, 90), color())
    quads += block(np.array([0.6, 0.35, -0.2]), [0.4, 0.34, 0.4], rng.uniform(0, 90), color())
    return quads


def lamp_room(rng):
    place = lambda: [rng.uniform(-1.5, 1.5), rng.uniform(1.9, 2.5), rng.uniform(-2.3, 2.3)]
    lamps = [(place(), [rng.uniform(0.3, 1.5) for _ in range(3)]) for _ in range(6)]
    text = "".join(f"[[light]]\nposition = {at}\ncolor = {color}\nrange = {RANGE}\n" for at, color in lamps)
    emitters = [{"type": "point", "position": at, "intensity": rgb(color)} for at, color in lamps]

    # It is out of view, and so close under the ceiling that it hides next to none of that in Mitsuba, where it is solid.
    width, height, candela = 0.8, 0.4, 4.0
    text += f"[[light]]\nkind = 'rect'\nposition = [0, 2.999, 2]\nsize = [{width}, {height}]\n"
    text += f"intensity = {candela}\nrange = {RANGE}\n"
    panel = rectangle(quad([0, 2.999, 2], [width / 2, 0, 0], [0, 0, height / 2], [0.5] * 3))
    emitters.append(panel | {"emitter": {"type": "area", "radiance": rgb([candela / (width * height)] * 3)}})
    return room(rng, has_window=False), text, emitters


def sunlit_room(rng):
    direction = [1.0, rng.uniform(-0.9, -0.5), rng.uniform(-0.5, 0.1)]
    sun, sky = [10.0, 9.0, 7.5], [0.8, 1.1, 1.7]
    text = f"[environment]\ncolor = {sky}\n[[light]]\nkind = 'directional'\ndirection = {direction}\ncolor = {sun}\n"
    emitters = [
        {"type": "directional", "direction": direction, "irradiance": rgb(sun)},
        {"type": "constant", "radiance": rgb(sky)},
    ]
    return room(rng, has_window=True), text, emitters


def rgb(color):
    return {"type": "rgb", "value": color}


def rectangle(quad):
    normal = np.cross(quad["u"], quad["v"])
    matrix = np.eye(4)
    matrix[:3] = np.array([quad["u"], quad["v"], normal / np.linalg.norm(normal), quad["center"]]).T
    matte = {"type": "twosided", "bsdf": {"type": "diffuse", "reflectance": rgb(quad["color"])}}
    return {"type": "rectangle", "to_world": Transform(matrix.tolist()), "bsdf": matte}


def by_mitsuba(quads, emitters):
    film = {"type": "hdrfilm", "width": SIDE, "height": SIDE, "rfilter": {"type": "box"}}
    view = Transform().look_at(origin=EYE, target=TARGET, up=[0, 1, 0])
    scene = {
        "type": "scene",
        # A depth of 2 is direct light alone.
        "integrator": {"type": "path", "max_depth": BOUNCES + 2},
        "sensor": {"type": "perspective", "fov": FOV_DEGREES, "fov_axis": "y", "to_world": view, "film": film},
    }
    scene |= {f"part{number}": part for number, part in enumerate([*map(rectangle, quads), *emitters])}
    return np.array(mi.render(mi.load_dict(scene), spp=SAMPLES))[:, :, :3]


def gltf_of(quads):
    signs = [(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)]
    corners = lambda q: [np.add(q["center"], np.multiply(s, q["u"]) + np.multiply(t, q["v"])) for s, t in signs]
    positions = np.array([corners(q) for q in quads], dtype="<f4")
    material = lambda q: {
        "pbrMetallicRoughness": {"baseColorFactor": [*q["color"], 1], "metallicFactor": 0},
        "extensions": {"KHR_materials_specular": {"specularFactor": 0}},
        "doubleSided": True,
    }
    accessor = lambda n: {"bufferView": 0, "byteOffset": 72 * n, "componentType": 5126, "count": 6, "type": "VEC3"}
    data = "data:application/octet-stream;base64," + base64.b64encode(positions.tobytes()).decode()
    return {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_specular"],
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": n}, "material": n} for n in range(len(quads))]}],
        "materials": [material(q) for q in quads],
        "accessors": [accessor(n) for n in range(len(quads))],
        "bufferViews": [{"buffer": 0, "byteLength": positions.nbytes}],
        "buffers": [{"uri": data, "byteLength": positions.nbytes}],
    }


def by_froxel(program, quads, lights_text):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "room.gltf").write_text(json.dumps(gltf_of(quads)))
        (folder / "room.toml").write_text(
            f"version = 1\ncamera = {{ position = {EYE}, look_at = {TARGET}, fov_y = {FOV_DEGREES} }}\n"
            f"[settings]\nview = 'path-traced'\npath.samples = {SAMPLES}\npath.bounces = {BOUNCES}\n"
            f"[[object]]\nmodel = 'room.gltf'\n{lights_text}"
        )
        picture = folder / "room.exr"
        subprocess.run([program, "capture", folder / "room.toml", "--size", f"{SIDE}x{SIDE}", "-o", picture], check=True)
        return np.array(mi.Bitmap(str(picture)))[:, :, :3]


def block_means(picture):
    count = SIDE // BLOCK_SIDE
    return picture.reshape(count, BLOCK_SIDE, count, BLOCK_SIDE, 3).mean(axis=(1, 3))


def main(program):
    rng = random.Random(int(os.environ.get("FROXEL_SEED", 0)))
    print(f"Against Mitsuba {mi.__version__}, with {SAMPLES} samples, over blocks of {BLOCK_SIDE}x{BLOCK_SIDE} pixels")
    print("| Room | Mean error of a block | Worst block | Light in all |")
    passed = True
    for name, make in [("Lamps", lamp_room), ("Sun and sky through a window", sunlit_room)]:
        quads, lights_text, emitters = make(rng)
        ours = block_means(by_froxel(program, quads, lights_text))
        theirs = block_means(by_mitsuba(quads, emitters))
        errors = np.abs(ours - theirs).sum(axis=2) / theirs.sum(axis=2)
        print(f"| {name} | {errors.mean():.2%} | {errors.max():.2%} | {ours.sum() / theirs.sum():.2%} |", flush=True)
        passed &= errors.mean() <= MAX_ERROR
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
