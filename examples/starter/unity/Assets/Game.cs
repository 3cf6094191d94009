#nullable enable
using Throng;
using UnityEngine;

namespace Starter
{
    /// <summary>
    /// Builds its own scene, so press Play in any. Schema.cs is generated from schema.yaml. In a game of
    /// your own, put a ThrongSpawner in the scene and give it prefabs in the inspector.
    /// </summary>
    public sealed class Game : MonoBehaviour
    {
        private const string Url = "http://127.0.0.1:7777";
        private const string CredentialKey = "credential for " + Url;
        private const float MetresASecond = 12; // As in server.c.

        private StarterClient client = null!;
        private Transform eye = null!;

        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.AfterSceneLoad)]
        private static void Begin() => new GameObject("Game").AddComponent<Game>();

        private static Steer ReadSteer() => new Steer { X = Input.GetAxisRaw("Horizontal"), Y = Input.GetAxisRaw("Vertical") };

        private static GameObject Shape(PrimitiveType type, Color colour)
        {
            var shape = GameObject.CreatePrimitive(type);
            shape.GetComponent<Renderer>().material.color = colour;
            return shape;
        }

        private static TypePrefab Prefab(string type, PrimitiveType shape, Color colour)
        {
            GameObject prefab = Shape(shape, colour);
            prefab.SetActive(false);
            return new TypePrefab { Type = type, Prefab = prefab };
        }

        private void Awake()
        {
            Application.runInBackground = true;
            BuildScene();
            client = new StarterClient();
            client.StateChanged += KeepCredential;
            client.Predict(ReadSteer, TakeStep);
            Join();

            var spawner = gameObject.AddComponent<ThrongSpawner>();
            spawner.Prefabs.Add(Prefab("player", PrimitiveType.Capsule, new Color(0.43f, 0.66f, 1)));
            spawner.Prefabs.Add(Prefab("coin", PrimitiveType.Sphere, new Color(1, 0.8f, 0.3f)));
            spawner.Spawned += (instance, entity) => instance.SetActive(true);
            spawner.Show(client);
        }

        private void Update()
        {
            client.Update();
            if (client.Avatar is Player own)
                eye.position = ThrongSpawner.ToUnity(own.Pose.Position) + new Vector3(0, 26, -15);
        }

        private void OnGUI()
        {
            if (client.State == ClientState.Playing && client.Avatar is Player own)
                GUILayout.Label($"Score: {own.Score}\nRun with WASD or the arrows");
            else
                GUILayout.Label($"{client.State} {client.Reason}");
            // The world may only have been started with the wrong data folder, so the player decides.
            if (client.JoinStatus == 401 && GUILayout.Button("Start afresh"))
            {
                PlayerPrefs.DeleteKey(CredentialKey);
                Join();
            }
        }

        private void OnDestroy() => client.Dispose();

        private void Join() => client.Join(Url, "Guest", PlayerPrefs.GetString(CredentialKey));

        private void KeepCredential(ClientState state)
        {
            if (state != ClientState.Playing || PlayerPrefs.HasKey(CredentialKey))
                return;
            PlayerPrefs.SetString(CredentialKey, client.Credential);
            PlayerPrefs.Save();
        }

        // The same step as `input` in server.c.
        private void TakeStep(Steer step)
        {
            float length = Mathf.Sqrt(step.X * step.X + step.Y * step.Y);
            float stride = MetresASecond * (float)client.TickSeconds / Mathf.Max(1, length);
            client.Move(new Vec3(step.X * stride, step.Y * stride));
        }

        private void BuildScene()
        {
            eye = (Camera.main != null ? Camera.main : new GameObject("Camera").AddComponent<Camera>()).transform;
            eye.localRotation = Quaternion.Euler(60, 0, 0);
            var sun = new GameObject("Sun").AddComponent<Light>();
            sun.type = LightType.Directional;
            sun.transform.localRotation = Quaternion.Euler(50, -30, 0);
            Transform ground = Shape(PrimitiveType.Plane, new Color(0.1f, 0.16f, 0.24f)).transform;
            ground.position = new Vector3(50, -1, 50);
            ground.localScale = new Vector3(10, 1, 10);
        }
    }
}
