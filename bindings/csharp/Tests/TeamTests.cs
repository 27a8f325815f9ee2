using System.Numerics;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    /// <summary>Teams, spectators and further views.</summary>
    internal static class TeamTests
    {
        public static void ATeamGetsItsFieldsAndNotTheOwnersWithinThem()
        {
            using var manifest = new Manifest<NoInput>();
            EntityType<Soldier> soldiers = manifest.AddType<Soldier>();
            using Pair pair = new Pair(manifest).Play();
            pair.Server.Spawn(soldiers, 1, new Soldier { Position = Vector2.Zero, Kit = new Kit { Health = 7, Ammo = 9 } });
            pair.Server.SetEntityTeam(1, 5);
            pair.Server.SetClientTeam(Pair.Me, 5);
            True(pair.Play().Client.TryGetConfirmed(1, out Soldier known));
            Equal((7, 0), (known.Kit.Health, known.Kit.Ammo));
            pair.Server.SetClientTeam(Pair.Me, TeamId.None);
            True(pair.Play().Client.TryGetConfirmed(1, out known));
            Equal(0, known.Kit.Health);
            Refused(ErrorCode.NotFound, () => pair.Server.Spectate(Pair.Me, 3));
            pair.Server.Spectate(Pair.Me, ClientId.None);
        }

        public static void ASecondViewAddsToTheFirst()
        {
            using var manifest = new Manifest<NoInput>();
            EntityType<Soldier> soldiers = manifest.AddType<Soldier>();
            using Pair pair = new Pair(manifest).Play();
            pair.Server.Spawn(soldiers, 1, new Soldier { Position = new Vector2(100, 0) });
            pair.Server.SetView(Pair.Me, default, 10);
            pair.Server.SetNumberedView(Pair.Me, 1, new Double3(100, 0, 0), 10);
            True(pair.Play().Client.TryGetConfirmed(1, out Soldier _));
            pair.Server.ClearNumberedView(Pair.Me, 1);
            True(!pair.Play().Client.TryGetConfirmed(1, out Soldier _));
        }

        public static void AViewShowsUpATypeWithNoPosition()
        {
            using var manifest = new Manifest<NoInput>();
            manifest.AddType<Soldier>();
            EntityType<Kit> kits = manifest.AddType<Kit>();
            using Pair pair = new Pair(manifest).Play();
            uint[] types = new uint[2];
            Equal(0, pair.Server.GetPositionlessTypes(types));
            pair.Server.SetView(Pair.Me, default, 10);
            Equal((1, kits.Index), (pair.Server.GetPositionlessTypes(types), types[0]));
        }

        private struct Kit
        {
            public int Health;
            [NetField(Scope = FieldScope.Owner)]
            public int Ammo;
        }

        private struct Soldier
        {
            public Vector2 Position;
            [NetField(Scope = FieldScope.Team)]
            public Kit Kit;
        }
    }
}
