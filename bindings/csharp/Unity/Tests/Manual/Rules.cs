using Netreckon;
using UnityEngine;

public struct Chat
{
    public FixedString<Capacity128<byte>> Text;
}

public sealed class Rules : NetRules<Controls>
{
    [SerializeField] private NetObject cratePrefab = null;

    // A text box of the game's calls this.
    public void Say(string text)
    {
        var chat = new Chat();
        chat.Text.SetTruncated(text);
        Client?.Send(chat);
    }

    protected override void Configure(NetSettings settings)
    {
        settings.Server.MaxMessageRate = 10;
    }

    protected override void Declare(NetGame<Controls> game)
    {
        game.AddMessage<Chat>();
    }

    protected override void OnServerStarted(GameServer<Controls> server)
    {
        server.OnMessage<Chat>((peer, chat) => server.Broadcast(chat));
        server.OnShot(Shoot);
    }

    protected override void OnClientStarted(GameClient<Controls> client)
    {
        client.OnMessage<Chat>(chat => Debug.Log(chat.Text));
    }

    protected override void OnPlayerReady(GamePeer<Controls> peer, NetObject player)
    {
        Vector3 beside = player.transform.position + new Vector3(0, 0, 5);
        Manager.Spawn(cratePrefab, beside, Quaternion.identity);
    }

    // The ray meets the world as that player saw it.
    private void Shoot(GamePeer<Controls> peer, Controls shot)
    {
        NetObject shooter = Manager.FindPlayer(peer.Id);
        if (shooter == null || shot.Aim == Vector3.zero)
        {
            return;
        }
        HitRay ray = new Ray(shooter.transform.position, shot.Aim).ToHitRay(100);
        var others = new HitFilter { IgnoredEntity = shooter.Id };
        if (Server.Core.Raycast(peer.Id, ray, out Hit hit, others))
        {
            NetObject target = Manager.Find(hit.Entity);
            if (target != null && target.TryGetComponent(out Health health))
            {
                health.Hurt(40);
            }
        }
    }
}
