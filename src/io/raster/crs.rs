//! What matters here of a coordinate reference system: its kind and its units.

use super::sidecar::Sidecars;
use super::units;
use crate::io::error::Error;

#[derive(Clone, Copy, Default)]
pub struct Crs {
    /// Whether x and y are longitude and latitude, if the file tells.
    pub is_geographic: Option<bool>,
    /// Whether it is the Mercator of web maps, whose metres are only so at the equator.
    pub is_web_mercator: bool,
    /// In metres.
    pub horizontal_unit: Option<f64>,
    pub vertical_unit: Option<f64>,
}

impl Crs {
    /// From the .prj file, which has WKT or ArcInfo's lines. With none, nothing is known.
    pub fn from_prj(sidecars: &Sidecars) -> Result<Self, Error> {
        let text = sidecars.read(&["prj"])?.map(|(_, text)| text.to_uppercase());
        Ok(match text {
            Some(text) if text.contains('[') => Self::from_wkt(&text),
            Some(text) => Self::from_arcinfo(&text),
            None => Self::default(),
        })
    }

    fn from_wkt(text: &str) -> Self {
        let find = |nodes: &[&str]| nodes.iter().find_map(|node| text.find(node));
        let vertical = find(&["VERTCS[", "VERT_CS[", "VERTCRS["]);
        let (horizontal, vertical) = text.split_at(vertical.unwrap_or(text.len()));
        // A system's own unit follows those of its parts: UNIT["metre",1].
        let unit = |text: &str| {
            let size = text.rsplit_once("UNIT[")?.1.split([',', ']']).nth(1)?;
            size.trim().parse().ok().filter(|it: &f64| it.is_finite() && *it > 0.0)
        };
        // A projected system names the geographic one that it is made from.
        let is_planar = find(&["PROJCS[", "PROJCRS[", "LOCAL_CS[", "ENGCRS["]).is_some();
        let has_degrees = find(&["GEOGCS[", "GEOGCRS[", "GEODCRS["]).is_some();
        Self {
            is_geographic: (is_planar || has_degrees).then_some(!is_planar),
            is_web_mercator: find(&["PSEUDO-MERCATOR", "WEB_MERCATOR"]).is_some(),
            horizontal_unit: unit(horizontal),
            vertical_unit: unit(vertical),
        }
    }

    fn from_arcinfo(text: &str) -> Self {
        let value = |key| text.lines().find_map(|line| line.trim().strip_prefix(key));
        Self {
            is_geographic: value("PROJECTION").map(|it| it.trim() == "GEOGRAPHIC"),
            is_web_mercator: false,
            horizontal_unit: value("UNITS").and_then(units::by_name),
            vertical_unit: value("ZUNITS").and_then(units::by_name),
        }
    }

    /// What takes a height to the unit of x and y.
    pub fn height_scale(&self) -> f64 {
        let ratio = self.vertical_unit.zip(self.horizontal_unit).map(|(z, xy)| z / xy);
        // The two feet differ by two millionths, and files call both "ft".
        ratio.filter(|it| (it - 1.0).abs() > 1e-5).unwrap_or(1.0)
    }
}
