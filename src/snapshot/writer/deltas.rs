//! Writing the records that are coded against a baseline.

use super::{NoRoom, RecordWriter};
use crate::snapshot::delta::{Baseline, Coder, DeltaJob, Group, Layout, Portable, Stamp, Variant, Vector};
use crate::snapshot::head::LastDeltaHead;
use crate::snapshot::place::Place;

impl RecordWriter<'_, '_> {
    /// Writes `lanes` against a baseline that is set. If that is resting and the entity is not, `rested_until` is asked
    /// for the last tick of the rest.
    #[inline]
    pub fn write_delta(
        &mut self,
        slot: usize,
        layout: &Layout,
        baseline: &mut Baseline,
        lanes: &[Group],
        resting: bool,
        rested_until: impl FnOnce() -> i64,
    ) -> Result<u32, NoRoom> {
        let rested_until = (baseline.is_resting() && !resting).then(rested_until);
        let variant = Variant::of(layout, self.out.coder);
        variant.dispatch(WriteDelta { records: self, slot, layout, baseline, lanes, resting, rested_until })
    }

    #[cold]
    fn write_end_of_rest(&mut self, last_tick: i64) {
        self.out.writer.gamma((self.age(last_tick + 1) / self.format.send_interval) as u64);
    }

    /// As `write_leave`, with the `last` state against a baseline that is set. It `is_older` if it was set before the
    /// place's tick. Revision 1 has no such record.
    pub fn write_last_delta(
        &mut self,
        slot: usize,
        layout: &Layout,
        baseline: &mut Baseline,
        (place, is_older): (Place, bool),
        last: &[Group],
    ) -> Result<u32, NoRoom> {
        let start = self.start();
        let head = LastDeltaHead { place: place.within_reach_of(self.tick), is_older, calm: false };
        let (ticks, variant) =
            (baseline.ticks_until(head.state_tick(), self.format.trend_ticks), Variant::of(layout, self.out.coder));
        self.parcel.clear();
        self.write_misses::<Portable>(variant, layout, (baseline, ticks), last, |records, calm| {
            records.heads.write_last_delta(&mut records.out, slot, LastDeltaHead { calm, ..head });
        });
        self.end_record(start, layout, baseline, Stamp { full: true, ..self.stamp() })
    }

    /// Writes `lanes` as they differ from where the baseline puts them `ticks` later. `write_head` is told whether they are calm.
    #[inline(always)]
    fn write_misses<V: Vector>(
        &mut self,
        variant: Variant,
        layout: &Layout,
        (baseline, ticks): (&Baseline, u32),
        lanes: &[Group],
        write_head: impl FnOnce(&mut Self, bool),
    ) {
        let trends = &baseline.trends[..variant.groups(layout)];
        if variant.coder() == Coder::Fast {
            let calm = layout.compare::<V>(trends, ticks, lanes, self.drafts);
            write_head(self, calm);
            return layout.write::<V>(self.out.writer, trends, calm, self.parcel, self.drafts);
        }
        let surprises = layout.compare_compact::<V>(trends, lanes, self.drafts);
        write_head(self, surprises.is_calm);
        let parts = (&mut *self.out.writer, &mut self.out.classes);
        layout.write_compact::<V>(parts, (trends, &baseline.filters, ticks), surprises, self.parcel, self.drafts);
        self.has_classes = true;
    }
}

/// The arguments of `RecordWriter::write_delta`.
struct WriteDelta<'r, 'a, 'b> {
    records: &'r mut RecordWriter<'a, 'b>,
    slot: usize,
    layout: &'r Layout,
    baseline: &'r mut Baseline,
    lanes: &'r [Group],
    resting: bool,
    /// The last tick of a rest that this record ends.
    rested_until: Option<i64>,
}

impl DeltaJob for WriteDelta<'_, '_, '_> {
    type Output = Result<u32, NoRoom>;

    #[inline(always)]
    fn run<V: Vector>(self, variant: Variant) -> Self::Output {
        let Self { records, slot, layout, baseline, lanes, resting, rested_until } = self;
        let start = records.start_with(variant.coder());
        let ticks = baseline.ticks_until(records.tick, records.format.trend_ticks);
        records.write_misses::<V>(
            variant,
            layout,
            (baseline, ticks),
            lanes,
            #[inline(always)]
            |records, calm| {
                records.heads.write_delta(&mut records.out, variant.coder(), slot, resting, calm);
                rested_until.into_iter().for_each(|tick| records.write_end_of_rest(tick));
            },
        );
        records.end_groups(start, (layout, variant.groups(layout)), baseline, Stamp { resting, ..records.stamp() })
    }
}
