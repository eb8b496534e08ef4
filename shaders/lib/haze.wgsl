// All that the air does between the eye and a point. Each fragment finds that for its own depth, so glass lies rightly
// before, within or behind the smoke.

import package::feature;
import package::lib::features::has;
import package::lib::fog::{Haze, fog_before, seen_through_haze};
import package::lib::guarded::positive;
import package::lib::smoke::march::smoke_before;

fn haze_before(offset: vec3f) -> Haze {
    let fog = fog_before(offset);
    if !has(feature::SMOKE) {
        return fog;
    }
    let smoke = smoke_before(offset);
    let opacity = 1.0 - smoke.transmittance;
    if opacity <= 0.0 {
        return fog;
    }
    // To the fog, the smoke is a see-through sheet at the mean depth at which it scatters.
    let sheet = seen_through_haze(smoke.scattered / positive(opacity), fog_before(smoke.mean_offset));
    return Haze(mix(fog.scattered, sheet, opacity), fog.transmittance * smoke.transmittance);
}
