#nullable enable
using System;
using System.Collections.Generic;
using UnityEngine;

namespace Throng
{
    /// <summary>
    /// Keeps an instance of a prefab for each entity in view, as its child, and moves it. The server's z
    /// becomes Unity's y, and its y becomes Unity's z. An instance faces along its own z.
    /// </summary>
    public sealed class ThrongSpawner : MonoBehaviour
    {
        [Tooltip("A prefab for each type of entity. Other types get none.")]
        public List<TypePrefab> Prefabs = new List<TypePrefab>();

        [Tooltip("Whether instances turn to their entity's facing.")]
        public bool Turns = true;

        private readonly Dictionary<Entity, Transform> instances = new Dictionary<Entity, Transform>();
        private Client? client;

        public event Action<GameObject, Entity>? Spawned;

        public static Vector3 ToUnity(Vec3 place) => new Vector3(place.X, place.Z, place.Y);

        /// <summary>Shows this client's view, or none. The game updates the client, in any Update.</summary>
        public void Show(Client? shown)
        {
            if (client != null)
            {
                client.Entered -= Spawn;
                client.Left -= Despawn;
            }
            foreach (Entity entity in new List<Entity>(instances.Keys))
                Despawn(entity);
            client = shown;
            if (client == null)
                return;
            client.Entered += Spawn;
            client.Left += Despawn;
            foreach (Entity entity in client.Entities)
                Spawn(entity);
        }

        /// <summary>Null if it has no instance.</summary>
        public Transform? InstanceOf(Entity? entity) =>
            entity != null && instances.TryGetValue(entity, out Transform? instance) ? instance : null;

        private void LateUpdate()
        {
            foreach (KeyValuePair<Entity, Transform> each in instances)
            {
                // The game may have destroyed the instance, or disposed of the client.
                if (each.Value != null && each.Key.IsInView)
                    Place(each.Value, each.Key.Pose);
            }
        }

        private void OnDestroy() => Show(null);

        private void Place(Transform instance, EntityPose pose)
        {
            instance.localPosition = ToUnity(pose.Position);
            if (Turns)
                instance.localRotation = Quaternion.Euler(0, 90 - pose.Facing * Mathf.Rad2Deg, 0);
        }

        private void Spawn(Entity entity)
        {
            GameObject? prefab = Prefabs.Find(each => each.Type == entity.Type)?.Prefab;
            if (prefab == null)
                return;
            GameObject instance = Instantiate(prefab, transform);
            instances[entity] = instance.transform;
            Place(instance.transform, entity.Pose);
            Spawned?.Invoke(instance, entity);
        }

        private void Despawn(Entity entity)
        {
            if (instances.Remove(entity, out Transform? instance) && instance != null)
                Destroy(instance.gameObject);
        }
    }

    [Serializable]
    public sealed class TypePrefab
    {
        public string Type = "";
        public GameObject? Prefab;
    }
}
