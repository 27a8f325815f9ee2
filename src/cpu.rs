//! Runs a hot loop with the newer instructions of this processor, from one source and with the same results.

/// Calls `work`, compiled twice where that pays. Mark it and all that it calls `#[inline(always)]`, since only inlined
/// code gets the newer instructions. No fused multiply-add is enabled, so the bits are the same on both paths.
#[inline(always)]
pub fn with_best_instructions<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt")]
        fn newer<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        use std::is_x86_feature_detected as has;
        if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") {
            // SAFETY: the processor has every feature that `newer` is compiled for. `encode_instructions` and
            // `decode_instructions` show its worth.
            #[allow(unsafe_code)]
            return unsafe { newer(work) };
        }
    }
    work()
}
