using System;
using Planecast;
using UnityEngine;

/// <summary>Draws a line to each target that no obstacle hides. The obstacles' meshes must be readable.</summary>
public sealed class LineOfSight : MonoBehaviour
{
    public MeshFilter[] obstacles = Array.Empty<MeshFilter>();
    public Transform[] targets = Array.Empty<Transform>();

    private readonly Vector3[] eye = new Vector3[1];
    private Vector3[] ends;
    private bool[] hidden;
    private Scene scene;

    public void OnEnable()
    {
        Library.Warning += Debug.LogWarning;
        (scene, ends, hidden) = (new Scene(), new Vector3[targets.Length], new bool[targets.Length]);
        foreach (MeshFilter obstacle in obstacles)
        {
            var options = new ShapeOptions { Matrix = new double[16], Layers = 1 << obstacle.gameObject.layer };
            for (int i = 0; i < 16; i++)
            {
                options.Matrix[i] = obstacle.transform.localToWorldMatrix[i];
            }
            scene.AddMesh(Vectors.Floats(obstacle.sharedMesh.vertices), obstacle.sharedMesh.triangles, options);
        }
    }

    public void Update()
    {
        eye[0] = transform.position;
        for (int i = 0; i < ends.Length; i++)
        {
            ends[i] = targets[i].position;
        }
        scene.Any(Batch.Segments(Vectors.Floats(eye), Vectors.Floats(ends)), hidden);
        for (int i = 0; i < ends.Length; i++)
        {
            if (!hidden[i])
            {
                Debug.DrawLine(eye[0], ends[i]);
            }
        }
    }

    public void OnDisable()
    {
        Library.Warning -= Debug.LogWarning;
        scene?.Dispose();
        // The editor never unloads a plugin.
        Library.Shutdown();
    }
}
