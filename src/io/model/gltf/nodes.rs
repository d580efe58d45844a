//! The tree of nodes: which are shown, and where.

use super::accessor::{Accessor, Accessors};
use super::schema::{Node, Root, item, within};
use crate::Transform;
use crate::geometry::Affine;
use crate::io::error::Problem;
use crate::stop::Stop;

pub struct Tree {
    /// Where each node is in the world.
    pub placements: Vec<Affine>,
    /// The default scene's visible nodes, depth first.
    pub shown: Vec<usize>,
}

impl Tree {
    pub fn new(root: &Root, stop: Stop<'_>) -> Result<Self, Problem> {
        let parents = parents(&root.nodes)?;
        let tops: Vec<usize> = (0..parents.len()).filter(|&it| parents[it].is_none()).collect();
        let scene = root.scene.or((!root.scenes.is_empty()).then_some(0));
        let (roots, is_root) = match scene {
            Some(index) => {
                let roots = &item(&root.scenes, index, "scene")?.nodes;
                (roots, mark_roots(roots, parents.len()).map_err(within("scene", index))?)
            }
            None => (&tops, mark_roots(&tops, parents.len())?),
        };

        let (mut placements, mut is_in_scene) = (vec![None; parents.len()], is_root.clone());
        for index in depth_first(&root.nodes, &tops, |_| true) {
            stop.check()?;
            if parents[index].is_some_and(|parent| is_in_scene[parent])
                && std::mem::replace(&mut is_in_scene[index], true)
            {
                return Err(within("scene", scene.unwrap_or(0))(listed_twice(index)));
            }
            let local = local(&root.nodes[index]).map_err(within("node", index))?;
            // Viewers begin at the scene's roots, and never meet a parent above one.
            let parent = parents[index].filter(|_| !is_root[index]).and_then(|it| placements[it]);
            placements[index] = Some(parent.map_or(local, |parent: Affine| parent.after(&local)));
        }
        if let Some(unreached) = placements.iter().position(Option::is_none) {
            // That many steps up from anywhere below a cycle end within it.
            let index = parents.iter().fold(unreached, |it, _| parents[it].unwrap_or(it));
            return Err(
                format!("node {index} is its own ancestor; break the cycle of nodes").into()
            );
        }

        let is_visible = |node: &Node| {
            node.extensions.visibility.as_ref().is_none_or(|it| it.visible != Some(false))
        };
        let shown = depth_first(&root.nodes, roots, is_visible);
        Ok(Self { placements: placements.into_iter().flatten().collect(), shown })
    }
}

/// A second parent is refused, since a few dozen such nodes could stand for billions.
fn parents(nodes: &[Node]) -> Result<Vec<Option<usize>>, Problem> {
    let mut parents = vec![None; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            item(nodes, child, "node").map_err(within("node", index))?;
            if let Some(other) = parents[child].replace(index) {
                let problem = "nodes must form a tree, with no cycle and one parent each";
                let parents = format!("of node {other} and again of node {index}");
                return Err(format!("node {child} is a child {parents}; {problem}").into());
            }
        }
    }
    Ok(parents)
}

/// Whether each of `count` nodes is among the roots.
fn mark_roots(roots: &[usize], count: usize) -> Result<Vec<bool>, Problem> {
    let mut is_root = vec![false; count];
    for &index in roots {
        if *item(&is_root, index, "node")? {
            return Err(listed_twice(index));
        }
        is_root[index] = true;
    }
    Ok(is_root)
}

fn listed_twice(index: usize) -> Problem {
    format!("node {index} is listed twice, or is below another root; list each root once").into()
}

/// Without recursion, so that depth needs no limit of its own.
fn depth_first(nodes: &[Node], tops: &[usize], enters: fn(&Node) -> bool) -> Vec<usize> {
    let (mut order, mut pending) = (Vec::new(), Vec::from_iter(tops.iter().rev()));
    while let Some(&index) = pending.pop() {
        if enters(&nodes[index]) {
            order.push(index);
            pending.extend(nodes[index].children.iter().rev());
        }
    }
    order
}

fn local(node: &Node) -> Result<Affine, Problem> {
    let parts = Affine::from_optional_parts(node.translation, node.rotation, node.scale);
    let Some(matrix) = node.matrix.as_deref() else { return Ok(parts) };
    if parts != Affine::IDENTITY {
        return Err("it has both a `matrix` and a translation, rotation or scale; keep one".into());
    }
    match Transform::from_matrix(matrix.map(|value| value as f32)) {
        Ok(_) => Ok(Affine::from_matrix(*matrix)),
        Err(_) => Err("`matrix` must be finite, column-major and end in the row 0, 0, 0, 1".into()),
    }
}

/// The copies of a node's mesh: one, unless it has `EXT_mesh_gpu_instancing`.
pub struct Copies<'a> {
    pub count: usize,
    translations: Option<Accessor<'a, 3>>,
    rotations: Option<Accessor<'a, 4>>,
    scales: Option<Accessor<'a, 3>>,
}

impl<'a> Copies<'a> {
    pub fn new(node: &Node, accessors: &'a Accessors<'a>) -> Result<Self, Problem> {
        let attributes = node.extensions.instancing.as_ref().map(|it| &it.attributes);
        let translations = attributes.and_then(|it| it.translation).map(|it| accessors.open(it));
        let rotations = attributes.and_then(|it| it.rotation).map(|it| accessors.open(it));
        let scales = attributes.and_then(|it| it.scale).map(|it| accessors.open(it));
        let (translations, rotations) = (translations.transpose()?, rotations.transpose()?);
        let scales = scales.transpose()?;

        let counts = [
            translations.as_ref().map(|it| it.count),
            rotations.as_ref().map(|it| it.count),
            scales.as_ref().map(|it| it.count),
        ];
        let count = counts.into_iter().flatten().next().unwrap_or(1);
        if counts.into_iter().flatten().any(|other| other != count) {
            return Err("its instances' accessors must all have the same `count`".into());
        }
        Ok(Self { count, translations, rotations, scales })
    }

    /// Where one is within its node.
    pub fn get(&self, index: usize) -> Affine {
        Affine::from_optional_parts(
            self.translations.as_ref().map(|it| it.get(index)),
            self.rotations.as_ref().map(|it| it.get(index)),
            self.scales.as_ref().map(|it| it.get(index)),
        )
    }
}
