using System;
using System.Collections.Generic;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    /// <summary>The events for the fields and lives that a client watches.</summary>
    internal static class ChangeTests
    {
        public static void AWatchedEntityTellsOfItsFieldItsOwnerAndItsEnd()
        {
            using var manifest = new Manifest<NoInput>();
            EntityType<Crate> crates = manifest.AddType<Crate>();
            using var pair = new Pair(manifest);
            pair.Client.WatchField(crates, nameof(Crate.Health));
            pair.Client.WatchLifecycle(crates);
            pair.Server.Spawn(crates, 1, new Crate { Health = 100, Colour = 1 });
            var (spawned, first, _) = pair.Play().ClientHeard[^1];
            Equal(100, spawned.GetFirstState<Crate>(first).Health);
            Throws<ArgumentException>(() => spawned.GetLastState<Crate>(first));

            pair.Server.SetState(1, new Crate { Health = 70, Colour = 2 });
            var (changed, states, _) = Only(pair.Play().ClientHeard);
            Equal((EventKind.FieldChanged, nameof(Crate.Health)), (changed.Kind, crates.FieldNames[(int)changed.Field]));
            Equal((100, 70), (changed.GetBefore<Crate>(states).Health, changed.GetAfter<Crate>(states).Health));
            Throws<ArgumentException>(() => changed.GetLastState<Crate>(states));
            Throws<ArgumentException>(() => changed.GetAfter<int>(states));

            pair.Server.SetOwner(1, 3);
            NetEvent passed = Only(pair.Play().ClientHeard).Event;
            Equal((EventKind.OwnerChanged, 3u), (passed.Kind, passed.Client));

            pair.Server.Despawn(1);
            var (gone, state, _) = Only(pair.Play().ClientHeard);
            Equal((Departure.Despawned, 70), (gone.Departure, gone.GetLastState<Crate>(state).Health));
        }

        private static T Only<T>(List<T> items)
        {
            Equal(1, items.Count);
            return items[0];
        }

        private struct Crate
        {
            public int Colour;
            public int Health;
        }
    }
}
