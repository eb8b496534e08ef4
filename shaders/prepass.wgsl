// Depth alone, for the pre-pass and for shadow maps. Opaque surfaces need no fragment shader at all.

@fragment
fn cut_out(fragment: Fragment) {
    if masked_samples(fragment, base_color_of(fragment).a) == 0u {
        discard;
    }
}

@fragment
fn cut_out_samples(fragment: Fragment) -> @builtin(sample_mask) u32 {
    return masked_samples(fragment, base_color_of(fragment).a);
}
