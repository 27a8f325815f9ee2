using System.Collections.Generic;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    /// <summary>References in states, lists and inputs.</summary>
    internal static class ReferenceTests
    {
        private struct Order
        {
            public EntityReference Target;
        }

        private struct Beast
        {
            public EntityReference Target;
            public FixedList<EntityReference, Capacity4<EntityReference>> Friends;
        }

        private sealed class Hunt : Match<Order>
        {
            public Hunt()
            {
                Beasts = Manifest.AddType<Beast>();
                Start();
                Server.Spawn(Beasts, 1, default);
                Server.Spawn(Beasts, 2, default);
            }

            public EntityType<Beast> Beasts { get; }

            public uint? Ordered { get; private set; }

            protected override void Tick(Order input) => Ordered = Server.TryResolve(input.Target, out uint id) ? id : null;
        }

        public static void AReferenceIsAValue()
        {
            using var hunt = new Hunt();
            EntityReference first = hunt.Server.GetReference(1), second = hunt.Server.GetReference(2);
            True(default(EntityReference).IsNone && !first.IsNone && first != second && first == hunt.Server.GetReference(1));
            Equal(2, new HashSet<object> { first, second, first }.Count);
            Equal("None", EntityReference.None.ToString());
        }

        public static void AStateNamesOneLifeOfAnEntity()
        {
            using var hunt = new Hunt();
            var hunter = new Beast { Target = hunt.Server.GetReference(2), Friends = default };
            hunter.Friends.Add(hunt.Server.GetReference(1));
            hunt.Server.SetState(1, hunter);
            hunt.Play();
            True(hunt.Client.TrySample(hunt.Beasts, 1, out Beast drawn));
            True(hunt.Client.TryResolve(drawn.Target, out uint target) & hunt.Client.TryResolve(drawn.Friends[0], out uint friend));
            Equal((2u, 1u), (target, friend));

            hunt.Server.Despawn(2);
            hunt.Server.Spawn(hunt.Beasts, 2, default);
            hunt.Play();
            True(!hunt.Server.TryResolve(hunter.Target, out _) && !hunt.Client.TryResolve(drawn.Target, out _));
            True(hunt.Client.TrySample(hunt.Beasts, 1, out drawn) && drawn.Target.IsNone);
        }

        public static void AnInputNamesWhatThePlayerSeesWithNoGarbage()
        {
            using var hunt = new Hunt();
            Equal(0, hunt.Garbage(() => hunt.Input = new Order { Target = hunt.Client.GetReference(2) }));
            Equal(2u, hunt.Ordered);
        }

        public static void BadReferencesAreRefused()
        {
            using var hunt = new Hunt();
            var blended = new Dictionary<string, NetFieldAttribute> { ["Target"] = new() { Blend = FieldBlend.Smooth } };
            True(hunt.Client.GetReference(77).IsNone);
            Refused(ErrorCode.NotFound, () => hunt.Server.GetReference(77), "77");
            Refused(ErrorCode.InvalidArgument, () => new Schema<Order>(overrides: blended).Dispose(), "cannot blend");
        }
    }
}
