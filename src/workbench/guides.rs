//! The guided lessons. Each is a few steps that set up a built-in scene, its camera and its drawings.

pub struct Guide {
    pub title: &'static str,
    pub summary: &'static str,
    pub scene: &'static str,
    /// For every step, as `--set` takes them.
    pub settings: &'static str,
    pub steps: &'static [Step],
}

pub struct Step {
    pub text: &'static str,
    pub settings: &'static str,
    /// As `--versus` takes them.
    pub second_side: &'static str,
    pub viewpoint: Viewpoint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewpoint {
    /// The scene's own camera.
    Own,
    /// Beside that camera, whose view is frozen.
    Outside,
    /// Three times as far from what that camera looks at.
    Afar,
}

/// A place among [`GUIDES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GuideStep {
    pub guide: usize,
    pub step: usize,
}

impl GuideStep {
    pub fn guide(self) -> &'static Guide {
        &GUIDES[self.guide]
    }

    pub fn step(self) -> &'static Step {
        &self.guide().steps[self.step]
    }
}

const fn step(settings: &'static str, text: &'static str) -> Step {
    Step { text, settings, second_side: "", viewpoint: Viewpoint::Own }
}

const fn from_outside(settings: &'static str, text: &'static str) -> Step {
    Step { viewpoint: Viewpoint::Outside, ..step(settings, text) }
}

const fn from_afar(near: Step) -> Step {
    Step { viewpoint: Viewpoint::Afar, ..near }
}

const fn against(second_side: &'static str, settings: &'static str, text: &'static str) -> Step {
    Step { second_side, ..step(settings, text) }
}

pub static GUIDES: [Guide; 6] = [GRID, ONE_LIGHT, REFINING, OCTREE, BUILDERS, PORTALS];

const GRID: Guide = Guide {
    title: "The grid",
    summary: "How the view is cut into tiles, slices and clusters.",
    scene: "thousand-lights",
    settings: "",
    steps: &[
        step(
            "",
            "A thousand lights shine here, and each reaches only a little of the floor. \
                  To test them all at every pixel would waste nearly all of the work.",
        ),
        step(
            "draw.grid=true draw.dim=0.4",
            "So the picture is cut into 16 by 8 tiles, and the depth into 24 slices. \
                  The straight lines are the tiles. The others show where the slices meet the surfaces.",
        ),
        step(
            "view=slices",
            "Each slice has a colour here. A tile gets wider with its distance, \
                  so the slices get thicker too, and near and far cells keep the same shape.",
        ),
        from_outside(
            "draw.slice=14 draw.culled=false draw.dim=0.5",
            "One tile of one slice is a cluster. \
                  This is the same view from the side, with the clusters of one slice. Each has a list of the lights that touch it.",
        ),
        step(
            "view=lights clusters.refine=false",
            "A pixel finds its cluster, and runs only that list. \
                  The colours show how long the lists are: a handful of lights, in place of a thousand.",
        ),
    ],
};

const ONE_LIGHT: Guide = Guide {
    title: "One light and its clusters",
    summary: "Why a light needs a range, and which lists it gets into.",
    scene: "one-light",
    settings: "clusters.refine=false heat_max=1",
    steps: &[
        step(
            "draw.volumes=true",
            "Light fades with the square of the distance, and never quite ends. \
                  A range ends it, so this lamp fills a sphere and no more.",
        ),
        from_outside(
            "draw.light=0 draw.slice=255 draw.culled=false draw.dim=0.4",
            "The builder finds the clusters that the sphere touches, \
                  slice by slice and row by row. These are they, seen from the side.",
        ),
        from_afar(step(
            "view=lights",
            "The red pixels have the lamp in their cluster's list. \
                  Their edge has steps, since a cluster lists a light even if it only touches a corner.",
        )),
        from_afar(against(
            "clusters.method=plain",
            "view=lights compare.mode=split compare.split=0.55",
            "A is the sphere itself. B is only \
                  the rectangle around it on the screen, which is quicker to find and gives many more pixels the lamp to test.",
        )),
    ],
};

const REFINING: Guide = Guide {
    title: "Refinement",
    summary: "How the depth buffer shortens the lists.",
    scene: "thousand-lights",
    settings: "",
    steps: &[
        step(
            "view=lights clusters.refine=false",
            "A far cluster is large, and mostly empty air. \
                  So even an exact list holds many lights that reach none of its surfaces.",
        ),
        step(
            "view=depth",
            "The pre-pass has drawn the depth before anything is shaded. \
                  So the renderer knows where in each cluster the surfaces really lie.",
        ),
        step(
            "view=lights",
            "Refining puts a thin box around the surfaces of each 8 by 8 pixels, and keeps only \
                  the lights that touch it. Watch the count of lights for each pixel, at the top right.",
        ),
        against(
            "clusters.refine=false",
            "compare.mode=split compare.split=0.55",
            "A is refined, and B is not. \
                  Drag the line across the picture: nothing changes but the cost.",
        ),
    ],
};

const OCTREE: Guide = Guide {
    title: "The octree",
    summary: "How thousands of objects are culled with few tests.",
    scene: "lab",
    settings: "scatter.objects=1000 query.structure=octree query.position=-30,0,45 query.end=10,0,-5 query.size=14 draw.dim=0.6",
    steps: &[
        step(
            "draw.culling=true draw.depth=1",
            "An octree cuts space into eight cells, and any cell that is crowded into eight again. \
                  These are the cells of the first cut.",
        ),
        step(
            "draw.culling=true draw.depth=1 draw.bounds=both",
            "An object on a border would fit no cell. So in a loose octree each node \
                  reaches twice as far as its cell, and an object goes by its centre. It can then move a long way and keep its node.",
        ),
        step(
            "query.shape=frustum query.step=6",
            "To cull is to ask what a camera's frustum touches. The search starts at the root, and skips \
                  all that is below a red node. Step through it with the buttons below.",
        ),
        step(
            "query.shape=frustum",
            "The green objects are the answer. The yellow ones were tested in vain, and all others never were. \
                  Drag the frustum's ends, and watch the counts.",
        ),
    ],
};

const BUILDERS: Guide = Guide {
    title: "BVH builders",
    summary: "What makes one tree of boxes better than another.",
    scene: "lab",
    settings: "scatter.objects=1000 scatter.layout=clumps query.shape=ray query.position=-50,-12,30 query.end=50,14,-30 draw.dim=0.6",
    steps: &[
        step(
            "query.play=build query.step=1",
            "A BVH splits its objects into two groups, again and again, and puts a box around each. \
                  The coloured planes are places where the root could be split, and the plot shows what each would cost.",
        ),
        step(
            "query.play=build query.step=2",
            "That cost is the surface area heuristic: a box is entered as often as it is large, and then \
                  all in it is tested. The `sah` builder takes the cheapest split. Step on to see more.",
        ),
        step(
            "query.play=build query.step=1 bvh.builder=median",
            "The `median` builder only halves the count. \
                  That is quicker, but it may cut through a clump, and its white line then lies above the best candidate.",
        ),
        against(
            "bvh.builder=median",
            "compare.mode=beside",
            "The same ray goes through both trees: `sah` in A, and `median` in B. \
                  The answers are the same. Drag the ray, and compare the numbers of tests.",
        ),
    ],
};

const PORTALS: Guide = Guide {
    title: "Portals",
    summary: "How walls hide rooms, with their objects and lights.",
    scene: "dungeon",
    settings: "draw.map=true",
    steps: &[
        step(
            "rooms=off",
            "A frustum knows nothing of walls. On the map, all that lies in the wedge is drawn and lit, \
                  though most of it is in other rooms.",
        ),
        step(
            "rooms=off draw.cells=true draw.dim=0.5",
            "A BSP tree cuts the empty space into convex cells, along the planes of the walls.",
        ),
        step(
            "draw.portals=true draw.dim=0.4",
            "Where two cells meet there is a portal. The view is narrowed by each portal that it \
                  passes through, and only the cells that it reaches are drawn. See how the map has changed.",
        ),
        step(
            "rooms=pvs draw.pvs=true draw.dim=0.4",
            "A potentially visible set is worked out ahead: all that can be seen from anywhere \
                  in a cell. It is only a look-up, but it lets more through than portals do.",
        ),
    ],
};
