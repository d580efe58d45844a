//! Casts that fail a test if the CPU had to help the GPU, since they would then prove nothing of it.

use std::borrow::Borrow;

use planecast::*;

#[track_caller]
pub fn unaided<T>(cast: Result<Cast<T>>) -> Result<Cast<T>> {
    if let Ok(cast) = &cast {
        assert_eq!((cast.run().unfinished_rays(), cast.run().fallback()), (0, None));
    }
    cast
}

/// A caster whose casts are all [`unaided`].
pub struct Unaided(pub Caster);

macro_rules! queries {
    ($($name:ident -> $answers:ty),+) => {$(
        #[track_caller]
        pub fn $name<'a>(&self, scene: &Scene, query: &Query, rays: impl Into<Rays<'a>>) -> Result<Cast<$answers>> {
            unaided(self.0.$name(scene, query, rays.into()))
        }
    )+};
}

impl Unaided {
    queries!(
        nearest -> Vec<Hit>,
        nearest_with_normals -> Vec<(Hit, [f32; 3])>,
        any -> Vec<bool>,
        all -> HitLists,
        count -> Vec<u32>,
        inside -> Vec<bool>,
        sum -> Vec<Sum>
    );

    /// Its answers, which `verify` has passed.
    #[track_caller]
    pub fn verified<'a, Q: ask::Question>(
        &self,
        scene: &Scene,
        question: Q,
        input: impl Into<Rays<'a>>,
    ) -> Q::Output {
        let input = input.into();
        let answers = unaided(self.0.cast(scene, question, input)).unwrap().into_inner();
        let report = verify::Reference::new(scene).check(question, input, answers.borrow());
        assert!(report.passed(), "{report}");
        answers
    }

    #[track_caller]
    pub fn cast_plane<'a>(
        &self,
        planes: impl Into<Planes<'a>>,
        rays: impl Into<Rays<'a>>,
    ) -> Result<Cast<Vec<f32>>> {
        unaided(self.0.cast_plane(planes, rays))
    }
}
